warplog_pytest(python -m "not gpu")
warplog_pytest(python_gpu -m gpu)
set_tests_properties(python_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped")
