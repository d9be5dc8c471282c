from emcore.ui.pages import paper

paper.page()
