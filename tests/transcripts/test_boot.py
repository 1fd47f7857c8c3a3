from support.world import REQUEST


def test_a_successor_boots(story):
    with story() as world:
        world.agent().baton()
        world.begin()
        (launch,) = world.launches(after_minutes=10)
        successor = world.agent().boot(launch["prompt"])
        successor.user(REQUEST)
        world.show_status()
