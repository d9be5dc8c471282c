from emcore.ui.motif import page

page.show()
