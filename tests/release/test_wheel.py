from pathlib import Path
from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]


def paths(*patterns):
    found = (it for pattern in patterns for it in ROOT.glob(pattern))
    return {it.relative_to(ROOT).as_posix() for it in found}


def test_the_wheel_holds_the_code_the_pages_the_examples_and_the_licence_and_no_more(tmp_path):
    [built] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(built) as wheel:
        names = set(wheel.namelist())

    metadata = {it for it in names if ".dist-info/" in it}
    code = paths("orchestrator/**/*.py", "dashboard/**/*.py")
    bundled = paths("static/**/*.*", "templates/**/*.*", "examples/**/*.y*ml")
    assert names - metadata == code | {f"dashboard/bundled/{it}" for it in bundled}
    assert {"LICENSE", "entry_points.txt"} <= {Path(it).name for it in metadata}
