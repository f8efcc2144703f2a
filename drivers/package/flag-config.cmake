# For find_package(flag). It gives three targets:
#
#   flag::flag     <flag.h> and the library
#   flag::flame    the same with <FLAME.h>, for FLAME/C code
#   flag::lapack   the LAPACK drop-in, to be linked before LAPACK

# /lib may be a link to /usr/lib.
get_filename_component(_flag_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_flag_prefix "${_flag_folder}/../../.." ABSOLUTE)

if(NOT TARGET flag::flag)
    add_library(flag::flag SHARED IMPORTED)
    set_target_properties(flag::flag PROPERTIES
        IMPORTED_LOCATION "${_flag_prefix}/lib/libflag.so.0"
        IMPORTED_SONAME libflag.so.0
        INTERFACE_INCLUDE_DIRECTORIES "${_flag_prefix}/include")

    add_library(flag::flame INTERFACE IMPORTED)
    set_target_properties(flag::flame PROPERTIES
        INTERFACE_INCLUDE_DIRECTORIES "${_flag_prefix}/include/flag/flame"
        INTERFACE_LINK_LIBRARIES "flag::flag;m")

    add_library(flag::lapack SHARED IMPORTED)
    set_target_properties(flag::lapack PROPERTIES
        IMPORTED_LOCATION "${_flag_prefix}/lib/libflag_lapack.so.0"
        IMPORTED_SONAME libflag_lapack.so.0)
endif()

unset(_flag_folder)
unset(_flag_prefix)
