# Every test prints TAP, so that each case is counted and each skip is shown.
foreach name : ['common', 'readers', 'reader_properties', 'reference']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: common,
                        build_by_default: false, kwargs: program),
       protocol: 'tap', timeout: 600)
endforeach

# The benchmark needs a GPU to run, but it must compile everywhere.
programs = is_variable('bench') ? [bench, bench_timer] : []
programs += [warpsim, warpsim_libraries, runner, confine, judges]
foreach folder, lesson : lessons
  programs += lesson
endforeach

# The slowest go first. A handout has none of those in teaching/, which hold answers.
scripts = ['lessons', 'mistakes', 'setup', 'bad_input', 'course', 'fuzzing', 'on_gpu', 'fast_search',
           'search', 'warpsim', 'schedules', 'files', 'gains', 'editors', 'sim_names', 'toolchain',
           'hosts', 'debian', 'aarch64']
if fs.is_dir('teaching')
  scripts = ['grading', 'book', 'exercises', 'verdicts', 'handing_out', 'studying', 'checker', 'page',
             'machine', 'updating', 'submissions', 'marks'] + scripts
endif
# These run no code of the build's that other tests do not, so the sanitizers would add nothing.
of_python = ['book', 'course', 'marks', 'sim_names', 'submissions', 'toolchain']
priority = 100
foreach name : scripts
  if name in of_python and get_option('b_sanitize').contains('address')
    continue
  endif
  priority = priority - 1
  test(name, python, args: [files('tap.py'), 'test_' + name], depends: programs,
       env: {'COURSE_BUILD': meson.project_build_root(), 'COURSE_NVCC': nvcc.cmd_array()[-1]},
       protocol: 'tap', timeout: 3600, priority: priority)
endforeach
