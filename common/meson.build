reader_sources = files('search/columns.c', 'search/fields.c', 'search/layout.c', 'search/lines.c',
                       'search/npy.c', 'search/reader.c', 'search/text.c', 'search/vecs.c',
                       'search/vectors.c')

# A lesson gets only those parts of the library that it calls.
common_library = static_library('common',
    'check.c', 'device.c', 'options.c', 'random.c', 'report.c', 'simulator.c',
    'timer.c', 'verify.c', 'files/read.c', 'files/write.c',
    reader_sources, 'search/job.c', 'search/output.c', 'search/reference.c')
common = declare_dependency(link_with: common_library, include_directories: '.',
                            dependencies: cudart)
