"""warpsim says the same on every host: here, whatever the size of its pages."""

from sim_support import SOURCES, SimCase, built, lines_marked
from support import WARPSIM, run

HOST_PAGES = SOURCES / "programs/host_pages.cu"
PAGE_SIZES = [4096, 16384, 65536]


class PagesCase(SimCase):
    def mock_pages(self, compiler, size):
        library = self.folder / f"pages-{size}.so"
        flags = ["-shared", "-fPIC", f"-DPAGE_BYTES={size}", SOURCES.parent / "mock_pages.c"]
        self.assert_ran(run(compiler, *flags, "-ldl", "-o", library))
        return str(library)

    def assert_pages_are_modelled(self, result, report):
        self.assertEqual((result.returncode, result.stdout), (1, "40 4104\n7\n"), result.stderr)
        found = {k["name"]: k["totals"]["managed_pages_modelled"] for k in report["kernels"]}
        self.assertEqual(len(found), 6)
        self.assertEqual(found, {name: int(name.split("_")[-1]) for name in found})
        (finding,) = report["findings"]
        self.assertEqual([finding["line"]], lines_marked(HOST_PAGES, "EARLY"))
        self.assertIn("host code writes", finding["message"])


class Hosts(PagesCase):
    def test_the_size_of_a_page_changes_no_count_and_no_finding(self):
        for size in PAGE_SIZES:
            with self.subTest(size):
                env = {"LD_PRELOAD": self.mock_pages("cc", size)}
                env["ASAN_OPTIONS"] = "verify_asan_link_order=0"
                self.assert_pages_are_modelled(*self.simulate(built(HOST_PAGES), "early", env=env))

    def test_a_program_for_another_processor_is_refused(self):
        program = bytearray(built(HOST_PAGES).read_bytes())
        program[18] ^= 62 ^ 183  # e_machine: x86-64 becomes aarch64, and the other way round.
        foreign = self.write("foreign", bytes(program))
        foreign.chmod(0o755)
        result = run(WARPSIM, foreign)
        self.assertEqual(result.returncode, 2)
        self.assertIn("another kind of processor", result.stderr)
