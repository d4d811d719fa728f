common_library = static_library('common',
    'check.c', 'device.c', 'options.c', 'random.c', 'report.c', 'simulator.c',
    'timer.c', 'verify.c')
common = declare_dependency(link_with: common_library, include_directories: '.',
                            dependencies: cudart)
