from emcore.ui import paper

paper.page()
