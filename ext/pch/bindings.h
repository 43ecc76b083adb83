// Most of the time that a file of bindings takes to compile goes on this header.
#include <pybind11/pybind11.h>
