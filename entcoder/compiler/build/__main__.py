from entcoder.compiler.build import update_checkout

if __name__ == "__main__":
    update_checkout()
