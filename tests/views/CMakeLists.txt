shapec_script_test(views test_views.py)
