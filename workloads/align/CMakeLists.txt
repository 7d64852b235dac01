include(data.cmake)
