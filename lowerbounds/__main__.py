from lowerbounds.cli.start import start

start()
