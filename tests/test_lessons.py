"""Every step of every lesson, at the sizes where indexing goes wrong."""

import unittest

from support import FULL, LESSONS, SKIP_MANAGED, Case, needs_gpu, run_lesson

LENGTHS = [1, 31, 33, 1000, 1000003] + [2, 3, 4, 5, 255, 256, 257, 4097, 65537] * FULL
SHAPES = ["1", "31", "33", "1x1x1000", "1000x1x3", "3x1000x1", "130x260x36", "129x257x131"]
SHAPES += ["128x256x32", "256x132x20", "1000", "1000003x1x2", "2x1000003x1", "2x2x1000003"] * FULL


@needs_gpu
class EveryStep(Case):
    def sweep(self, word, step_count, sizes, *arguments):
        for size in sizes:
            with self.subTest(size=size):
                report = self.assert_steps_pass(word, "--size", size, *arguments)
                self.assertEqual(len(report["steps"]), step_count)

    def test_vector_add(self):
        self.sweep("1", 1, LENGTHS)

    def test_timing(self):
        self.sweep("2", 3, LENGTHS)

    def test_grid_stride(self):
        self.sweep("3", 4, LENGTHS)

    def test_deep_copy(self):
        self.sweep("4", 1, SHAPES, "--skip-managed")

    @unittest.skipIf(SKIP_MANAGED, "--skip-managed was given")
    def test_managed(self):
        self.sweep("4", 3, SHAPES)

    def test_reduction(self):
        self.sweep("5", 5, LENGTHS)

    def test_matrix_multiply(self):
        self.sweep("6", 6, SHAPES)

    def test_distance_search(self):
        self.sweep("7", 4, LENGTHS, "--dim", 12)

    def test_distance_search_shapes(self):
        for dim, batch, k in [(1, 3, 1), (3, 129, 7), (33, 2, 1024), (132, 5, 257), (2, 1030, 2)]:
            self.sweep("7", 4, [1301], "--dim", dim, "--batch", batch, "--k", k)


@needs_gpu
class Output(Case):
    def test_json_names_the_lesson_and_what_did_not_run(self):
        for lesson in LESSONS:
            report = self.assert_steps_pass(lesson.name, "--size", 40, "--step", 1)
            self.assertEqual(report["lesson"], lesson.folder)
            self.assertEqual(len(report["steps"]), 1)
            self.assertEqual(report["steps"][0]["ms"] is None, report["simulated"])
            self.assertTrue(all(step["name"] and step["reason"] for step in report["skipped"]))

    def test_skipped_managed_steps_are_shown(self):
        report = self.assert_steps_pass("4", "--size", 8, "--skip-managed")
        self.assertEqual([step["name"] for step in report["skipped"]], ["managed", "prefetch"])
        table = self.assert_ran(run_lesson("4", "--size", 8, "--skip-managed")).stdout
        self.assertEqual(table.count("skipped: --skip-managed"), 2)

    def test_the_device_is_named_apart_from_the_results(self):
        result = self.assert_ran(run_lesson("1", "--size", 1000))
        self.assertIn("Device: ", result.stderr)
        self.assertNotIn("Device: ", result.stdout)
        self.assertIn("24 spare threads", result.stdout)

    def test_the_seed_chooses_the_inputs(self):
        errors = [
            self.assert_steps_pass("5", "--size", 5000, "--seed", seed)["serial_relative_error"]
            for seed in (7, 7, 8)
        ]
        self.assertEqual(errors[0], errors[1])
        self.assertNotEqual(errors[0], errors[2])
