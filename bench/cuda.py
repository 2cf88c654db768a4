"""`--device cuda` beside `--device cpu` on one machine, as whole processes."""

import argparse

from timing import TAG, encoded, timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", nargs="+")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    print("| work | CPU, s | CUDA, s | times |\n| --- | --- | --- | --- |")
    for options in ([], ["--thorough"]):
        command = (*TAG, *arguments.books, *options)
        cuda, cpu = (
            timed(*command, f"--device={device}", cores=arguments.cores, runs=arguments.runs)
            for device in ("cuda", "cpu")
        )
        seconds = f"{cpu.seconds:.1f} | {cuda.seconds:.1f} | {cpu.seconds / cuda.seconds:.1f}"
        print(f"| {encoded(cpu)} | {seconds} |", flush=True)


if __name__ == "__main__":
    main()
