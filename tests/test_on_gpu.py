"""What only a real GPU can show: Compute Sanitizer's opinion, and very large sizes."""

import shutil
import unittest

from support import BUILD, Case, full_only, lesson_path, needs_gpu, run

SANITIZER = shutil.which("compute-sanitizer")
LENGTHS = [["--size", size] for size in (1, 31, 33, 1000, 1000003)]
SHAPES = [["--size", size] for size in (1, 33, "1x1000x3", "129x257x131", "256x132x36")]
RUNS = {
    "1": LENGTHS,
    "2": [["--size", size, "--step", step] for size in (1, 1000) for step in (1, 2, 3)],
    "3": LENGTHS,
    "4": SHAPES,
    "5": LENGTHS,
    "6": SHAPES,
    "7": [
        ["--size", 1],
        ["--size", 33, "--dim", 3],
        ["--size", 1000, "--dim", 33, "--batch", 130],
        ["--size", 9001, "--dim", 8, "--k", 1024],
    ],
}


@needs_gpu
@full_only
@unittest.skipUnless(SANITIZER, "compute-sanitizer is not installed")
@unittest.skipIf("sanitize" in BUILD.name, "it cannot run a program built with AddressSanitizer")
class ComputeSanitizer(Case):
    def check(self, tool, *options):
        for word, runs in RUNS.items():
            for arguments in runs:
                with self.subTest(lesson=word, arguments=arguments):
                    command = [SANITIZER, "--tool", tool, "--error-exitcode", 9, *options]
                    lesson = [lesson_path(word), "--skip-managed", "--repeat", 1, *arguments]
                    result = self.assert_ran(run(*command, *lesson))
                    self.assertRegex(result.stdout, "SUMMARY: 0 (errors|hazards)")

    def test_memcheck(self):
        self.check("memcheck")

    def test_racecheck(self):
        self.check("racecheck")

    def test_initcheck(self):
        self.check("initcheck")

    def test_synccheck(self):
        self.check("synccheck")


@needs_gpu
@full_only
class Large(Case):
    def passes_if_it_fits(self, word, *arguments):
        result = run(lesson_path(word), "--repeat", 1, *arguments)
        if result.returncode == 2 and "memory" in result.stderr:
            self.skipTest(result.stderr.splitlines()[-1])
        self.assertIn(" ok ", self.assert_ran(result).stdout)

    def test_grid_stride_beyond_2_to_the_31(self):
        self.passes_if_it_fits("3", "--size", 2**31 + 7)

    def test_reduction_beyond_2_to_the_31(self):
        self.passes_if_it_fits("5", "--size", 2**31 + 7)

    def test_a_matrix_taller_than_a_grid(self):
        self.passes_if_it_fits("6", "--size", "9000001x3x5")

    def test_a_search_in_many_chunks(self):
        self.passes_if_it_fits("7", "--size", 20000003, "--dim", 4, "--k", 1024)
        self.passes_if_it_fits("7", "--size", 70001, "--dim", 20, "--batch", 2500, "--k", 300)
