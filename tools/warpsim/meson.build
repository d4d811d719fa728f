warpsim_options = {
    # A compiler for aarch64 may otherwise fuse a multiply with an add, and round only once.
    'c_args': ['-D_GNU_SOURCE', '-fno-strict-aliasing', '-ffp-contract=off'],
    'override_options': ['optimization=3'],
    'gnu_symbol_visibility': 'hidden',
}
warpsim_needs = [cc.find_library('m'), dependency('dl'), dependency('threads')]

warpsim_core = static_library('warpsim_core',
    'base/base.c', 'base/rules.c', 'base/schedule.c', 'base/site.c',
    'ptx/decoder.c', 'ptx/flow.c', 'ptx/forms.c', 'ptx/lexer.c',
    'ptx/locations.c', 'ptx/matrix_forms.c',
    'ptx/module.c', 'ptx/parser.c', 'ptx/registers.c', 'ptx/special.c',
    'isa/bits.c', 'isa/compare.c', 'isa/convert.c', 'isa/floating.c', 'isa/formats.c',
    'isa/integer.c', 'isa/tensor.c',
    'machine/async_copy.c', 'machine/fragment.c', 'machine/matrix.c', 'machine/matrix_memory.c',
    'machine/access.c', 'machine/barrier.c', 'machine/budget.c', 'machine/builtins.c', 'machine/exchange.c',
    'machine/frames.c', 'machine/grid.c', 'machine/interleaving.c',
    'machine/kernel.c', 'machine/warp.c',
    'memory/describe.c', 'memory/managed.c', 'memory/region.c', 'check/bounds.c',
    'check/copy_groups.c', 'check/knowledge.c', 'check/signals.c',
    'check/copies.c', 'check/history.c', 'check/host_access.c', 'check/host_io.c',
    'check/host_cpu.c',
    'check/order.c', 'check/race.c', 'check/race_report.c', 'check/thread_order.c',
    'check/unset.c', 'report/counters.c', 'report/findings.c', 'report/host_place.c',
    'report/json.c', 'report/report.c', 'report/trace.c', 'machine/tracing.c',
    'api/allocation.c', 'api/copy.c', 'api/device.c', 'api/extras.c',
    'api/fatbin.c', 'api/launch.c',
    'api/modules.c', 'api/queue.c', 'api/runtime.c', 'api/streams.c', 'api/turns.c',
    pic: true, kwargs: warpsim_options)

stubs = custom_target(input: 'api/stubs.py', output: 'stubs.c',
                      command: [python, '@INPUT@', cudart_path, '@OUTPUT@'])

warpsim_libraries = []
foreach major : ['12', '13']
  exports = configure_file(input: 'api/exports.map.in', output: 'exports@0@.map'.format(major),
                           configuration: {'MAJOR': major})
  warpsim_libraries += shared_module('warpsim' + major, 'api/versions.c', stubs,
      c_args: ['-D_GNU_SOURCE', '-DCUDA_MAJOR=' + major],
      gnu_symbol_visibility: 'hidden',
      link_whole: warpsim_core, dependencies: warpsim_needs,
      link_args: ['-Wl,-soname,libcudart.so.' + major, '-Wl,-Bsymbolic',
                  '-Wl,--version-script,' + fs.relative_to(exports, meson.project_build_root())],
      install: true, install_dir: private_libdir)
endforeach

warpsim = executable('warpsim', 'launcher/main.c', 'launcher/program.c',
    objects: warpsim_core.extract_objects('base/base.c', 'base/rules.c', 'base/schedule.c',
                                          'base/site.c', 'report/counters.c',
                                          'report/findings.c', 'report/json.c', 'report/report.c',
                                          'report/trace.c'),
    c_args: ['-D_GNU_SOURCE', '-DPRIVATE_LIBDIR="@0@"'.format(private_libdir)],
    dependencies: warpsim_needs, install: true)
alias_target('simulator', warpsim, warpsim_libraries)
