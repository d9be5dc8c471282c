from emcore.ui import home

home.page()
