from basketry.cli.main import main

main()
