from emcore.ui.pages import learn

learn.page()
