from emcore.ui.pages import practice

practice.page()
