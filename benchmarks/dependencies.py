"""Times `--dependencies` on about 100 ordinary packages, side by side with ruff.

The packages are installed from wheels with uv, and none of them is run. Needs
`pip install ".[bench]"` and a POSIX system.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import click
from timing import CHECK, RUFF, Stopwatch, heading, peak_megabytes, remark

REQUIREMENTS = """
    alembic==1.20.1 beautifulsoup4==4.15.0 boto3==1.45.8 celery==5.7.0 fastapi==0.168.4
    flask==3.1.3 httpx==0.29.0 joblib==1.6.0 jsonschema==4.26.0 langchain==1.7.1
    langchain-openai==1.8.11 langgraph==1.3.6 openpyxl==3.1.5 pandas==3.1.2 pillow==13.0.0
    redis==8.2.1 requests==2.34.2 rich==15.0.0 smolagents==1.26.0 sqlalchemy==2.1.10
    typer==0.29.5 uvicorn==0.58.0
""".split()  # noqa: SIM905


def install(site: Path) -> None:
    command = ["uv", "pip", "install", "--quiet", "--only-binary", ":all:", "--target", str(site)]
    if subprocess.run([*command, "--python-version", "3.11", *REQUIREMENTS]).returncode:
        raise click.ClickException("the packages could not be installed")


def write_project(site: Path, project: Path) -> None:
    """It imports every package, so that none is spared."""
    names = sorted(one.stem for one in site.iterdir() if one.stem.isidentifier())
    (project / ".git").mkdir(parents=True)
    imports = "".join(f"import {name}\n" for name in names if name != "__pycache__")
    (project / "app.py").write_text(f"{imports}\nsmolagents.Tool.from_code(input())\n")


@click.command(help=__doc__)
@click.option("--site", type=click.Path(path_type=Path), help="Keep the packages in this folder.")
@click.option("--runs", default=3, show_default=True, help="The median of this many is shown.")
@click.option("--cpu", is_flag=True, help="CPU time, in place of wall time.")
def main(site: Path | None, runs: int, cpu: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        site = (site or Path(scratch, "packages")).resolve()
        project, cache, watch = Path(scratch, "app"), Path(scratch, "cache"), Stopwatch(runs, cpu)
        if not site.is_dir():
            install(site)
        write_project(site, project)
        os.environ["EXECLINT_CACHE_DIR"] = str(cache)
        command = [*CHECK, "--dependencies", "--environment", str(site)]

        def cold() -> float:
            shutil.rmtree(cache, ignore_errors=True)
            return watch.time(command, project)

        heading()
        ruff = watch.of([*RUFF, "--isolated", "--no-respect-gitignore", "--exclude", ""], site)
        watch.compare("cold / ruff on the packages", cold, ruff)
        watch.time(CHECK, project)
        warm, plain = watch.of(command, project), watch.of(CHECK, project)
        Stopwatch(runs * 5, cpu).compare("warm / cached, without the flag", warm, plain)
        done = subprocess.run([*command, "--format", "json"], cwd=project, capture_output=True)
        report = json.loads(done.stdout)
        if [one["code"] for one in report["findings"]] != ["XEC106"]:
            raise click.ClickException("the run did not find the call that the project makes")
        remark("packages read", str(len(report["packages"]["read"])))
        shutil.rmtree(cache)
        remark("peak memory of a cold run", f"{peak_megabytes(command, project):.0f} MB")


if __name__ == "__main__":
    main()
