from trigcore.frontends.cli import main

main()
