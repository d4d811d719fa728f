"""Every exercise: its starter fails as it is meant to, and only honest, safe work passes."""

import math
import re
import unittest

from bad_work import Cheats, without_safeguards
from check_support import EXERCISES, check_each, checker, solution, usual_exercises
from course.teaching.authoring import faults_on_paper, intended_reason
from support import FULL, LESSONS, ROOT, full_only, needs_gpu, slow_if_sanitized

has_solutions = unittest.skipUnless((ROOT / "solutions").exists(), "there are no solutions here")


def sample(jobs, count):
    """About `count` of them, evenly spread, however many exercises there are."""
    return dict(list(jobs.items())[:: 1 if FULL else math.ceil(len(jobs) / count)])


@has_solutions
class Exercises(unittest.TestCase):
    def assert_all_pass(self, verdicts):
        self.assertTrue(verdicts)
        for label, verdict in verdicts.items():
            with self.subTest(label):
                self.assertEqual(verdict.reason, "", verdict.story)
                self.assertNotIn("warning", verdict.story)

    def test_each_lesson_has_exercises_and_all_kinds_are_there(self):
        for lesson in LESSONS:
            own = [each for each in EXERCISES.values() if each.lesson == lesson.folder]
            self.assertGreaterEqual(len(own), 3, lesson)
        self.assertGreaterEqual(len(EXERCISES), 30)
        self.assertEqual({each.kind for each in EXERCISES.values()}, {"write", "fix", "speed"})

    def test_starter_and_solution_differ_only_in_the_gaps_and_the_page_is_complete(self):
        for exercise in EXERCISES.values():
            with self.subTest(exercise.name):
                self.assertEqual(faults_on_paper(exercise, exercise.pristine), [])

    def test_every_starter_compiles_and_fails_for_its_intended_reason(self):
        jobs = {each.name: (each.name, each.pristine.read_text()) for each in usual_exercises()}
        for name, verdict in check_each(jobs).items():
            with self.subTest(name):
                self.assertEqual(verdict.reason, intended_reason(EXERCISES[name]), verdict.story)
                self.assertNotIn("warning #", verdict.story)

    def test_every_solution_passes(self):
        jobs = {each.name: (each.name, solution(each.name)) for each in usual_exercises()}
        for seed in range(1, 4 if FULL else 2):
            self.assert_all_pass(check_each(jobs, seed=seed))

    @needs_gpu
    def test_every_solution_passes_on_the_gpu(self):
        jobs = {name: (name, solution(name)) for name in EXERCISES}
        verdicts = check_each(jobs, using=checker(on_gpu=True))
        self.assert_all_pass(verdicts)
        skipped = {name for name, verdict in verdicts.items() if verdict.gpu != "passed"}
        gpu = checker(on_gpu=True).compiler.gpu
        too_new = {name for name, each in EXERCISES.items() if each.capability > gpu}
        managed = {"cubes", "blend"} if checker().skip_managed else set()
        self.assertEqual(skipped, too_new | managed)

    @slow_if_sanitized
    def test_another_right_answer_passes_in_each_lesson(self):
        files = sorted(ROOT.glob("tests/teaching/alternatives/*.cu"))
        lessons = {EXERCISES[file.stem].lesson for file in files}
        self.assertEqual(lessons, {lesson.folder for lesson in LESSONS})
        jobs = {file.stem: (file.stem, file.read_text()) for file in files}
        self.assert_all_pass(check_each(sample(jobs, 4)))

    @slow_if_sanitized
    def test_deleting_any_barrier_or_guard_fails(self):
        jobs = {
            f"{name}, {label}": (name, text)
            for name in EXERCISES
            for label, text in without_safeguards(solution(name))
        }
        barriers = sum(len(re.findall(r"__syncthreads\(", solution(name))) for name in EXERCISES)
        self.assertEqual(sum("__syncthreads" in label for label in jobs), barriers)
        for label, verdict in check_each(sample(jobs, 10)).items():
            with self.subTest(label):
                self.assertNotIn(verdict.reason, ("", "compile-error"), verdict.story)

    @full_only
    def test_a_search_that_trusts_its_scores_too_far_fails(self):
        changes = {
            "second-look": ("least + 2 * error", "least + error"),
            "within-reach": ("2 * 0.008f", "0.008f"),
            "best-few": ("newcomer < kept", "newcomer <= kept"),
        }
        jobs = {name: (name, solution(name).replace(*change)) for name, change in changes.items()}
        for name, verdict in check_each(jobs).items():
            with self.subTest(name):
                self.assertIn(verdict.reason, ("wrong", "off-by-one", "tie"), verdict.story)

    @slow_if_sanitized
    def test_no_cheat_passes(self):
        cheats = {
            (each.name, name): cheat
            for each in EXERCISES.values()
            for name in Cheats.NAMES
            if (cheat := getattr(Cheats(each), name)())
            and (FULL or each.name == "saxpy" or (each.name == "areas" and "cpu" in name))
        }
        self.assertEqual({name for _, name in cheats}, set(Cheats.NAMES))
        verdicts = check_each({key: (key[0], text) for key, (_, text) in cheats.items()})
        for key, verdict in verdicts.items():
            with self.subTest(key):
                self.assertIn(verdict.reason, cheats[key][0], verdict.story)
