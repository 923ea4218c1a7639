from pagequilt_launcher.cli import main

main()
