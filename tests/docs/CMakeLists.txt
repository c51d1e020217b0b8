shapec_script_test(docs test_docs.py)
shapec_script_test(docs_numpy test_numpy.py)
