import gc
import weakref

from classifier.html.limits import SlowPageError
from classifier.model_file import load_model
from crawler.analysis import analyse_replies
from crawler.messages import Arrival, Reply, Task


def test_a_page_that_is_put_off_does_not_keep_its_reply_alive():
    reply = Reply(200, {"content-type": "text/html"}, b"<p>Word" * 10_000)
    arrivals, alive = [Arrival(Task("http://a.test/", 1), reply, 0.0)], weakref.ref(reply)
    gc.disable()
    try:
        [content] = analyse_replies(arrivals, load_model(), None, keeps_records=False, only_if_quick=True)
        del reply, arrivals
        assert isinstance(content, SlowPageError)
        assert alive() is None
    finally:
        gc.enable()
