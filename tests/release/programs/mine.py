def first(observation, mask):
    return int(mask.argmax())
