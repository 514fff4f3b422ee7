from lowerbounds.cli.main import main

main(prog_name="lowerbounds")
