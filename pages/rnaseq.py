from emcore.labs.rnaseq.page import views

views.show()
