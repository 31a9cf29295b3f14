"""Execute every notebook. Skip those whose data is not in the cache, and say so."""

import subprocess
import sys

import activitygrammar as ag

NEEDS = {"02_event_log": ag.datasets.RECEIPT, "03_birdsong": ag.datasets.FINCH}


def out_of_reach():
    for notebook, download in NEEDS.items():
        if not download.cached:
            print(
                f"Skipping tutorials/{notebook}: {download.name} is not in the cache.", flush=True
            )
            yield notebook


if __name__ == "__main__":
    skipped = "|".join(["^[_.]", *out_of_reach()])
    sys.exit(subprocess.call(["nbdev-test", "--skip-file-re", skipped]))
