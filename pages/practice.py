from emcore.ui import practice

practice.page()
