"""Exports that are easy to read wrongly, and without any sign."""

import io

import pandas as pd
import pytest

import activitygrammar as ag

IN_ORDER = {"1": ("a", "b")}


def timed(*times):
    rows = (f"1,{label},{time}\n" for label, time in zip("abc", times, strict=False))
    return "case,activity,time\n" + "".join(rows)


@pytest.mark.parametrize("form", ["Wed {}", "10:00 {}", "9:00 PM {}"])
def test_a_date_behind_a_weekday_or_a_clock_has_one_order_for_the_column(read, form):
    assert read(timed(form.format("31/01/2024"), form.format("01/02/2024"))) == IN_ORDER
    with pytest.raises(ag.InputError, match="day or its month first"):
        read(timed(form.format("02/01/2024"), form.format("01/02/2024")))


def test_a_short_year_that_may_come_first_is_asked_about(read):
    with pytest.raises(ag.InputError, match="four digits"):
        read(timed("24/01/31 10:00", "24/02/01 10:00"))
    assert read(timed("31/01/24 10:00", "01/02/24 10:00")) == IN_ORDER


@pytest.mark.parametrize("name", ["Day", "Event date", "Datum"])
@pytest.mark.parametrize("days", [("2024-01-09", "2024-01-10"), ("9", "10")])
def test_a_time_of_day_is_joined_to_its_day(read, name, days):
    assert (
        read(f"case,activity,{name},time\n1,b,{days[1]},09:00\n1,a,{days[0]},15:00\n") == IN_ORDER
    )


@pytest.mark.parametrize(
    "table",
    [
        "day,time\n1,a,Monday,15:00\n1,b,Tuesday,09:00\n",
        "month,day,time\n1,a,1,31,15:00\n1,b,2,1,09:00\n",
        "date,time\n1,a,2024-01-01,1500\n1,b,2024-01-02,0900\n",
    ],
)
def test_days_are_never_shuffled_together(read, table):
    with pytest.raises(ag.InputError, match="time=''"):
        read("case,activity," + table)
    assert read("case,activity," + table, time="") == IN_ORDER


def test_numbers_that_agree_with_their_dates_are_times(read):
    assert read("case,activity,date,time\n1,b,2024-01-02,90\n1,a,2024-01-01,5\n") == IN_ORDER


@pytest.mark.parametrize("name", ["lifecycle", "Status", "type", "Behavior type"])
@pytest.mark.parametrize("stages", ["START STOP POINT", "begin end end", "start complete failed"])
def test_a_start_and_its_end_are_one_step_in_any_words(read, name, stages):
    rows = (f"1,{label},{stage}\n" for label, stage in zip("aab", stages.split(), strict=True))
    assert read(f"case,activity,{name}\n" + "".join(rows)) == IN_ORDER


@pytest.mark.parametrize("header", ["\ufeffcase,activity", "Case, Activity"])
def test_the_header_of_a_joined_export_is_no_event(read, header):
    assert read(f"case,activity\n1,a\n{header}\n1,b\n") == IN_ORDER
    with pytest.raises(ag.InputError, match=r"line 3.*another order"):
        read("case,activity\n1,a\nactivity,case\nb,1\n")


@pytest.mark.parametrize("text", ["1,a\n1,b\n2,a\n", "x1: a, b\nx2: a\nx3: b, a\n"])
def test_names_of_cases_are_not_taken_for_symbols(read, text):
    with pytest.raises(ag.InputError, match="case's name"):
        read(text, "log.txt")
    assert len(read(text, "log.txt", format="lines")) == 3


def test_json_in_its_other_shapes(read):
    assert read('{"case": ["1", "1"], "activity": ["a", "b"]}', "log.json") == IN_ORDER
    assert read('["a", "b"]\n["a"]\n', "log.txt") == IN_ORDER | {"2": ("a",)}
    with pytest.raises(ag.InputError, match="invalid JSON"):
        read("['a', 'b']\n['a']\n", "log.txt")


def test_a_dataframe_is_ordered_by_its_index_of_dates_or_by_durations():
    frame = pd.DataFrame({"case": [1, 1], "activity": ["b", "a"]})
    dates = pd.to_datetime(["2024-01-02", "2024-01-01"])
    assert ag.read_sequences(frame.set_axis(dates)) == IN_ORDER
    assert ag.read_sequences(frame.assign(time=pd.to_timedelta([10, 9], unit="D"))) == IN_ORDER


def test_lists_in_cells_are_not_labels():
    with pytest.raises(ag.InputError, match="a list in each cell"):
        ag.read_sequences(pd.DataFrame({"case": [1, 2], "activity": [["a", "b"], ["a"]]}))


def test_one_column_cannot_be_both_case_and_activity(read):
    with pytest.raises(ag.InputError, match="both case and activity"):
        read("case,activity\n1,a\n", case="activity")


def test_an_archive_is_named_as_one(read):
    with pytest.raises(ag.InputError, match="zip archive"):
        read(b"PK\x03\x04\x00\xff", "log.zip")


@pytest.mark.parametrize("path", [None, "", "a\0", io.BytesIO(), "file:///log.csv"])
def test_what_is_no_path_is_refused_everywhere(path):
    model = ag.learn([["a"]], method="paper")
    for use in (
        ag.read_sequences,
        ag.read_recordings,
        ag.load,
        model.save,
        ag.language.read_tagged,
    ):
        with pytest.raises(ag.InputError, match="path"):
            use(path)


def times_of(tmp_path, header, cells, **options):
    """The times of three events, which the file lists out of order."""
    rows = (f"1;{label};{cells[i]}\n" for i, label in [(1, "b"), (2, "c"), (0, "a")])
    (tmp_path / "a.csv").write_text(f"case;activity;{header}\n" + "".join(rows))
    events = ag.read_events(tmp_path / "a.csv", **options)
    assert list(events["activity"]) == list("abc")
    return list(events["time"])


@pytest.mark.parametrize("hours", ["9 AM|12 PM|3 PM", "9am|12pm|3:00pm", "09 a.m.|12 p.m.|3 p.m."])
def test_an_hour_with_no_minutes(tmp_path, hours):
    hours, expected = hours.split("|"), [pd.Timestamp(2024, 3, 14, h) for h in (9, 12, 15)]
    assert times_of(tmp_path, "time", hours) == [9 * 3600, 12 * 3600, 15 * 3600]
    assert times_of(tmp_path, "date;time", [f"14/03/2024;{h}" for h in hours]) == expected
    for form in ("2024-03-14 {}", "14.03.2024 {}", "Mar 14, 2024 {}", "{} 3/14/2024"):
        for name in ("time", "Created"):
            assert times_of(tmp_path, name, [*map(form.format, hours)]) == expected
    with pytest.raises(ag.InputError, match="one order by 'hour'"):
        times_of(tmp_path, "date;hour", [f"2024-03-14;{h}" for h in hours])


@pytest.mark.parametrize("form", ["{}", "2024-03-14 {}"])
@pytest.mark.parametrize("hour", ["13 AM", "3.30 PM"])
def test_what_is_no_hour(tmp_path, form, hour):
    with pytest.raises(ag.InputError, match=f"line 3.*{hour}"):
        times_of(tmp_path, "time", [*map(form.format, ["9 AM", "1 PM", hour])])


MOMENTS = pd.to_datetime(["2019-12-28 23:15:00", "2021-01-02 08:05:00", "2024-03-13 17:40:00"])


@pytest.mark.parametrize("name", ["time", "date", "start"])
@pytest.mark.parametrize("spelling", [str, int, float])
@pytest.mark.parametrize("clock", ["", "%H%M", "%H%M%S"])
def test_dates_in_digits_with_the_day_first(tmp_path, name, spelling, clock):
    expected = list(MOMENTS if clock else MOMENTS.normalize())
    assert (
        times_of(tmp_path, name, [*map(spelling, MOMENTS.strftime("%d%m%Y" + clock))]) == expected
    )
    for order in ("%d%m%y", "%m%d%y"):
        cells = MOMENTS.strftime(order + clock)
        with pytest.raises(ag.InputError, match=r"may be a date.*time_format"):
            times_of(tmp_path, name, [*map(spelling, cells)])
        assert times_of(tmp_path, name, cells, time_format=order + clock) == expected


@pytest.mark.parametrize("start", [10_000, 100_000, 1_710_400_000, 1_710_400_000_000])
def test_frames_and_unix_times_are_not_taken_for_dates(start):
    frame = pd.DataFrame({"case": 1, "activity": "a", "time": range(start, start + 3000, 7)})
    assert list(ag.read_events(frame)["time"]) == list(frame["time"])


@pytest.mark.parametrize(
    ("form", "before"),
    [("%H:%M:%S", ""), ("%X", ""), ("%d_%m_%Y %H:%M:%S", "14_03_2024 "), ("%x %X", "03/14/24 ")],
)
def test_a_minute_has_no_second_61_under_any_format(tmp_path, form, before):
    def read(last):
        cells = [before + clock for clock in ("09:00:00", "09:00:01", last)]
        return times_of(tmp_path, "time", cells, time_format=form)

    assert read("09:59:60") == read("10:00:00")  # a leap second
    for clock in ("09:30:60", "09:30:61", "09:59:61"):
        with pytest.raises(ag.InputError, match=f"line 3.*{clock}"):
            read(clock)


@pytest.mark.parametrize(
    "lines",
    [
        ["12 40 pour anna"],
        ["12 40 pour anna", "41 77 pour anna"],
        ["12 40 pour anna", "41 77 stir the pot bo"],
    ],
)
def test_a_label_of_several_words_may_be_two_columns_unless_tabs_part_them(read, lines):
    labels = tuple(line.split(" ", 2)[2] for line in lines)
    with pytest.raises(ag.InputError, match=r"several columns.*format='intervals'"):
        read("\n".join(lines), "v.txt")
    assert read("\n".join(lines), "v.txt", format="intervals") == {"v": labels}
    assert read("\n".join(line.replace(" ", "\t", 2) for line in lines), "v.txt") == {"v": labels}


@pytest.mark.parametrize(
    ("form", "options"),
    [
        ("%Y-%m-%dT%H:%M:%S%z", {}),
        ("%d.%m.%Y %H:%M GMT%z", {}),
        ("%d_%m_%Y %H.%M %z", {"time_format": "%d_%m_%Y %H.%M %z"}),
    ],
)
@pytest.mark.parametrize("zone", ["-03:30", "-00:30", "+05:45"])
def test_a_day_is_the_local_one_and_a_time_is_in_utc(tmp_path, form, options, zone):
    moments = pd.to_datetime([f"2024-03-{t}{zone}" for t in ("13 00:10", "13 23:50", "14 00:10")])
    assert times_of(tmp_path, "time", moments.strftime(form), **options) == list(moments)
    days = ag.read_sequences(tmp_path / "a.csv", day=True, **options)
    assert days == {"1/2024-03-13": ("a", "b"), "1/2024-03-14": ("c",)}
