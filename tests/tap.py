"""Runs one unittest module, and prints the Test Anything Protocol for Meson."""

import sys
import unittest
from pathlib import Path


class TapResult(unittest.TestResult):
    def startTest(self, test):
        super().startTest(test)
        self.troubles_before = len(self.failures) + len(self.errors)
        self.skips_before = len(self.skipped)

    def stopTest(self, test):
        name = f"{self.testsRun} - {test.id().split('.', 1)[1]}"
        if len(self.failures) + len(self.errors) > self.troubles_before:
            print(f"not ok {name}", flush=True)
        elif len(self.skipped) > self.skips_before:
            print(f"ok {name} # SKIP {self.skipped[-1][1]}", flush=True)
        else:
            print(f"ok {name}", flush=True)


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tools"))
    sys.path.append(str(Path(__file__).resolve().with_name("teaching")))
    result = TapResult()
    unittest.defaultTestLoader.loadTestsFromNames(sys.argv[1:]).run(result)
    print(f"1..{result.testsRun}")
    for test, trace in result.failures + result.errors:
        print(test, trace, sep="\n", file=sys.stderr)
    sys.exit(not result.wasSuccessful())
