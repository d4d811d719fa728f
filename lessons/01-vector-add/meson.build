lessons += {'01-vector-add': executable('vector-add',
    'main.c', '1-add.cu',
    dependencies: common, kwargs: installed_program)}
