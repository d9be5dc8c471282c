from emcore.ui.pages import algorithm

algorithm.page()
