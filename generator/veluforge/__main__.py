from veluforge.cli import main

main()
