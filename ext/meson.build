# One extension module for each instruction set: within a single module the linker could keep an
# AVX-512 copy of an inline function for everyone.

kernel_sources = files(
  'kernels/matrix.cpp',
  'kernels/norms.cpp',
  'kernels/reduce.cpp',

  'blas/dot_tiles.cpp',
  'blas/gemm.cpp',
  'blas/narrow.cpp',
  'blas/outer_tiles.cpp',
  'blas/permuted.cpp',
  'blas/product.cpp',
  'blas/small.cpp',
  'blas/triangular.cpp',
  'blas/words.cpp',

  'factor/block_reflector.cpp',
  'factor/cholesky.cpp',
  'factor/lookahead.cpp',
  'factor/lu.cpp',
  'factor/qr.cpp',
  'factor/tall_qr.cpp',

  'spectral/band_chase.cpp',
  'spectral/band_reduction.cpp',
  'spectral/band_vectors.cpp',
  'spectral/bidiagonal_sweeps.cpp',
  'spectral/bidiagonalize.cpp',
  'spectral/decompose.cpp',
  'spectral/divide.cpp',
  'spectral/full_rank.cpp',
  'spectral/merge.cpp',
  'spectral/qr_iteration.cpp',
  'spectral/secular.cpp',
  'spectral/tridiagonal_sweeps.cpp',
  'spectral/tridiagonalize.cpp',

  'spectral/balance.cpp',
  'spectral/early_deflation.cpp',
  'spectral/hessenberg.cpp',
  'spectral/jacobi_eigen.cpp',
  'spectral/jacobi_svd.cpp',
  'spectral/schur.cpp',
  'spectral/schur_sweep.cpp',
  'spectral/schur_vectors.cpp',

  'stack/batches.cpp',
  'stack/interleave.cpp',
  'stack/schedule.cpp',
  'stack/shared.cpp',
  'stack/unrolled.cpp',

  'ops/cholesky.cpp',
  'ops/det.cpp',
  'ops/eig.cpp',
  'ops/eigh.cpp',
  'ops/factored_solve.cpp',
  'ops/generalized_eigh.cpp',
  'ops/jacobi.cpp',
  'ops/inverse.cpp',
  'ops/lstsq.cpp',
  'ops/lu.cpp',
  'ops/machine.cpp',
  'ops/matmul.cpp',
  'ops/norms.cpp',
  'ops/qr.cpp',
  'ops/solve.cpp',
  'ops/svd.cpp',
  'ops/vectors.cpp',
)

numpy_headers = run_command(
  py, '-c', 'import numpy; print(numpy.get_include())',
  check: true,
).stdout().strip()

common = static_library(
  'common',
  'runtime/cpu.cpp',
  'runtime/pool.cpp',
  'runtime/workspace.cpp',
  'python/functions.cpp',
  'python/invocation.cpp',
  'python/module.cpp',
  'python/package.cpp',
  'python/products.cpp',
  'python/result_memory.cpp',
  cpp_args: ['-isystem', numpy_headers],
  cpp_pch: 'pch/bindings.h',
  dependencies: [py.dependency(), dependency('pybind11', include_type: 'system')],
  gnu_symbol_visibility: 'inlineshidden',
)

# Kernels are vectorised by hand; the compiler's own attempts only add code and stalls.
kernel_args = ['-ffp-contract=fast', '-fno-math-errno', '-fno-tree-vectorize']
# The exception: conversions between number formats, which are plain loops.
loop_args = ['-ftree-vectorize', '-fopenmp-simd', '-fno-trapping-math', '-O3']
unroll_args = []
if meson.get_compiler('cpp').get_id() == 'gcc'
  unroll_args = [
    '--param=max-completely-peeled-insns=3000',
    '--param=max-peel-branches=200',
    '-fno-tree-loop-distribute-patterns',
  ]
else
  kernel_args += '-Wno-bitwise-instead-of-logical'  # one text serves booleans and masks
  loop_args += '-Wno-pass-failed'  # it reports the loops that are kept scalar on purpose
endif
isa_args = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  # GCC would copy a Vec in 16-byte halves, and each 32-byte load of the copy would then stall.
  whole_moves = meson.get_compiler('cpp').get_supported_arguments('-mmove-max=256', '-mstore-max=256')
  isa_args += {'avx2': ['-march=x86-64-v3'] + whole_moves, 'avx512': ['-march=x86-64-v4']}
endif

exports = '-Wl,--version-script=' + meson.current_source_dir() / 'python/exports.map'

foreach isa, args : isa_args
  if isa in get_option('isas')
    kernels = static_library(
      isa,
      kernel_sources,
      cpp_args: kernel_args + args,
      cpp_pch: 'pch/kernels.h',
      gnu_symbol_visibility: 'inlineshidden',
    )
    loops = static_library(
      isa + '_loops',
      'blas/convert.cpp',
      cpp_args: loop_args + args,
      gnu_symbol_visibility: 'inlineshidden',
    )
    # Loops of a constant length must unroll completely here, so that a matrix stays in registers.
    unrolled = static_library(
      isa + '_unrolled',
      'ops/unrolled.cpp',
      cpp_args: kernel_args + unroll_args + args,
      override_options: ['optimization=3'],
      gnu_symbol_visibility: 'inlineshidden',
    )
    py.extension_module(
      '_kernels_' + isa,
      'python/entry.cpp',
      cpp_args: '-DLW_ENTRY=PyInit__kernels_' + isa,
      link_whole: [common, kernels, loops, unrolled],
      link_args: host_machine.system() == 'linux' ? exports : [],
      dependencies: dependency('threads'),
      install: true,
      subdir: 'lanewise',
    )
  endif
endforeach

py.extension_module('_probe', 'python/probe.cpp', install: true, subdir: 'lanewise')
