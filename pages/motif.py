from emcore.labs.motif.page import views

views.show()
