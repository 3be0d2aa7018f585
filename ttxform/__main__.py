from ttxform.cli.main import run

run()
