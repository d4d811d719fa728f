# A judge for each folder with a check.c. Meson never compiles a student's file, so an unfinished
# one cannot break the build: ./course check does that, and sets up again when a folder is added.
found = run_command(python, '-c', '''
from course.exercises import exercise_folders
print(*(f"{folder.parent.name}/{folder.name}" for folder in exercise_folders()))
''', env: {'PYTHONPATH': meson.project_source_root() / 'tools'}, check: true)

judges = []
names = []
foreach folder : found.stdout().split()
  names += fs.name(folder)
  judges += executable('judge-' + fs.name(folder), folder / 'check.c', link_whole: judge_library,
                       include_directories: checker_includes, dependencies: common,
                       c_args: '-Wno-missing-field-initializers', # A case may have just one size.
                       build_by_default: false, kwargs: program)
endforeach
configure_file(output: 'found.txt', command: ['echo', names], capture: true)
