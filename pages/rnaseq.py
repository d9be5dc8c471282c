from emcore.ui.rnaseq import page

page.show()
