"""Bad usage and bad files are refused before a GPU is even looked for."""

import struct

from support import LESSONS, Case, lesson_path, run

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def attempt(word, *arguments):
    return run(lesson_path(word), *arguments, env=NO_GPU, timeout=60)


class EveryLesson(Case):
    def refused_by_all(self, arguments, *words):
        for lesson in LESSONS:
            with self.subTest(lesson=lesson.name, arguments=arguments):
                self.assert_refused(attempt(lesson.name, *arguments), *words)

    def test_no_gpu(self):
        self.refused_by_all(["--size", 10], "no usable NVIDIA GPU", "./course")

    def test_bad_sizes(self):
        for size in ["0", "-5", "", "1e6", "12abc", " 7", "99999999999999999999", "4x", "1x0x1"]:
            self.refused_by_all(["--size", size], "--size")
        for word, size in [("5", "4x4"), ("6", "4x4"), ("8", "4x4x4"), ("11", "4x0")]:
            self.assert_refused(attempt(word, "--size", size), "--size")

    def test_bad_flags(self):
        self.refused_by_all(["--sise", "4"], "--sise", "--help")
        self.refused_by_all(["stray"], "stray")
        self.refused_by_all(["--size"], "needs a value")
        self.refused_by_all(["--json=yes"], "takes no value")
        self.refused_by_all(["--step", "fastest"], "fastest", "choose from")
        self.refused_by_all(["--repeat", "0"], "--repeat")
        self.refused_by_all(["--seed=-1"], "--seed")

    def test_beyond_memory(self):
        sizes = {"3": 2**38, "4": 10**6, "5": 2**38, "6": 2**30, "7": 2 * 10**9}
        sizes |= {
            "8": 2**30,
            "9": 2**40,
            "11": 2**30,
            "12": 2 * 10**9,
            "13": 2**28,
            "14": 2 * 10**9,
        }
        for word, size in sizes.items():
            self.assert_refused(attempt(word, "--size", size), "GB of host memory")

    def test_help(self):
        for lesson in LESSONS:
            text = self.assert_ran(attempt(lesson.name, "--help")).stdout
            self.assertIn(lesson.folder, text)
            self.assertIn("--size", text)


class SearchFiles(Case):
    def setUp(self):
        super().setUp()
        self.base = self.write("base.csv", "1,2,3\n4,5,6\n")

    def test_a_bad_file_is_named_with_its_line_and_leaves_no_output(self):
        out = self.folder / "out.tsv"
        for name, content, words in [
            ("ragged.csv", "1,2,3\n4,5,6\n7,8\n", ["ragged.csv:3:", "ragged"]),
            ("nan.txt", "1 2\nnan 4\n", ["nan.txt:2:", "NaN"]),
            ("empty.csv", "", ["empty.csv", "empty"]),
            ("short.fvecs", struct.pack("<i3f", 4, 1, 2, 3), ["short.fvecs", "truncated"]),
            ("tiny.csv", "1e-30,0\n0,2e-30\n", ["tiny.csv", "scale the data"]),
        ]:
            result = attempt("7", "--base", self.write(name, content), "--out", out)
            self.assert_refused(result, *words)
            self.assertFalse(out.exists())

    def test_missing_file_and_folder(self):
        self.assert_refused(attempt("7", "--base", self.folder / "nowhere"), "nowhere", "No such")
        self.assert_refused(attempt("7", "--base", self.folder), "directory")

    def test_mismatched_dimensions(self):
        queries = self.write("queries.csv", "1,2\n")
        result = attempt("7", "--base", self.base, "--queries", queries)
        self.assert_refused(result, "queries.csv", "have 2", "have 3")

    def test_options_out_of_range_or_at_odds(self):
        for arguments, word in [
            (["--k", 0], "--k"),
            (["--k", 1025], "1024"),
            (["--k", 2, "--all"], "--all"),
            (["--dim", 0], "--dim"),
            (["--query-row", 2], "0 to 1"),
            (["--query-row", 0, "--queries", self.base], "--query-row"),
            (["--label-column", "middle"], "first or last"),
            (["--size", 5], "--size"),
            (["--drop-columns", 4], "1 to 3"),
            (["--drop-columns", ""], "--drop-columns"),
            (["--query-header", "yes"], "give --queries"),
            (["--queries", self.base, "--query-header", "maybe"], "yes or no"),
        ]:
            self.assert_refused(attempt("7", "--base", self.base, *arguments), word)
        self.assert_refused(attempt("7", "--queries", self.base), "--base")
        self.assert_refused(attempt("7", "--drop-columns", 1), "--base")
        self.assert_refused(
            attempt("7", "--size", 2000, "--all", "--step", "top-k"), "at most 1024"
        )

    def test_out_must_be_writable_and_not_an_input(self):
        for out, word in [
            (self.base, "overwrite"),
            (self.folder, "not a file"),
            (self.folder / "no/such.tsv", "cannot be written"),
        ]:
            self.assert_refused(attempt("7", "--base", self.base, "--out", out), word)
        self.assertEqual(self.base.read_text(), "1,2,3\n4,5,6\n")
