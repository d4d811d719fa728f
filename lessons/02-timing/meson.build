lessons += {'02-timing': executable('timing',
    'main.c', 'traps.c', 'trip.c', '1-deleted-loop.cu', '2-one-thread-blocks.cu',
    '3-full-blocks.cu',
    dependencies: common, kwargs: installed_program)}
