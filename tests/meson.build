# Every test prints TAP, so that each case is counted and each skip is shown.
test_includes = include_directories('../lessons/07-distance-search')
foreach name : ['common', 'readers', 'reader_properties', 'reference']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), link_with: search_library,
                        include_directories: test_includes, dependencies: common,
                        build_by_default: false, kwargs: program),
       protocol: 'tap', timeout: 600)
endforeach

# The benchmark needs a GPU to run, but it must compile everywhere.
programs = is_variable('bench') ? [bench, bench_timer] : []
programs += [warpsim, warpsim_libraries, runner, judges]
foreach folder, lesson : lessons
  programs += lesson
endforeach

foreach name : ['bad_input', 'checker', 'course', 'exercises', 'fuzzing', 'lessons', 'mistakes',
                'on_gpu', 'search', 'setup', 'studying', 'warpsim']
  test(name, python, args: [files('tap.py'), 'test_' + name], depends: programs,
       env: {'COURSE_BUILD': meson.project_build_root(), 'COURSE_NVCC': nvcc.cmd_array()[-1]},
       protocol: 'tap', timeout: 3600,
       priority: name in ['exercises', 'lessons', 'mistakes', 'setup'] ? 1 : 0) # The slowest go first.
endforeach
