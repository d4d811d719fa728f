# A judge for each folder with a check.c. Meson never compiles a student's file, so an unfinished
# one cannot break the build: ./course check does that, and sets up again when a folder is added.
found = run_command(python, '-c', 'import glob; print(*sorted(glob.glob("*/*/check.c")))',
                    check: true)

judges = []
names = []
foreach check : found.stdout().split()
  name = fs.name(fs.parent(check))
  names += name
  judges += executable('judge-' + name, check, link_whole: judge_library,
                       include_directories: checker_includes, dependencies: common,
                       build_by_default: false, kwargs: program)
endforeach
configure_file(output: 'found.txt', command: ['echo', names], capture: true)
