reader_sources = files('io/fields.c', 'io/layout.c', 'io/lines.c', 'io/npy.c', 'io/reader.c',
                       'io/text.c', 'io/vecs.c', 'io/vectors.c')
search_library = static_library('search', reader_sources, 'io/job.c', 'io/output.c',
    'reference.c', 'search.c', dependencies: common)

lessons += {'07-distance-search': executable('distance-search',
    'main.c', '1-thread-per-row.cu', '2-warp-per-row.cu', '3-top-k.cu', '4-tiled-batch.cu',
    link_with: search_library, dependencies: common, kwargs: installed_program)}
