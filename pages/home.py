from emcore.ui.pages import home

home.page()
