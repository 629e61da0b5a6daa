# Declare this folder's target with the functions of cmake/Targets.cmake.
