from emcore.ui import learn

learn.page()
