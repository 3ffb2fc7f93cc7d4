from entcoder.cli import main

main()
