def test_a_typo_asks_again_and_the_game_reaches_its_end(blackhole):
    result = blackhole("play pencil --against greedy --seed 0", "zz\n\n99\n" + "\n".join("aabcdefghijklmnopqrstu"))
    assert "'zz' is not a circle" in result.out and "already filled" in result.out
    assert "The black hole @ is" in result.out


def test_a_card_that_does_not_fit_asks_again(blackhole):
    result = blackhole("play solitaire --deal 2", "a\nx\nb\n")
    assert "does not go on" in result.out and "50 cards left" in result.out
