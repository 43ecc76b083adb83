project(
  'lanewise',
  'cpp',
  version: '0.1.0',
  meson_version: '>=1.1',
  default_options: [
    'b_ndebug=true',
    'cpp_std=c++20',
    'debug=false',
    'optimization=2',
    'warning_level=2',
  ],
)

py = import('python').find_installation(pure: false)

subdir('ext')
install_subdir('src/lanewise', install_dir: py.get_install_dir())
