//! Assembles tokens into a datum.

use mclosure_gc::MAX_RESERVE;
use rustc_hash::FxHashMap;

use super::token::{Lexer, Place, Token};
use super::{Located, Places};
use crate::heap::{Error, ErrorKind, Heap, NumericType, Result, Value, poll};
use crate::port::InputPort;
use crate::source::{Position, SourceId};

/// How many tokens, or bytes of one, pass between looks at Ctrl-C and at the heap's limit.
const CHECK_PERIOD: usize = 1 << 10;

/// Something that has begun and waits for more.
struct Frame {
    /// A token that opens a sequence, or one that needs a single datum.
    opener: Token,
    place: Place,
    /// Where its items start in [`Reader::items`], and how many came before a dot.
    first: usize,
    dot: Option<usize>,
}

/// A slot that holds a stand-in for a labelled datum that was not finished at the time.
enum Slot {
    Car(Value),
    Cdr(Value),
    Element(Value, usize),
}

pub(super) struct Reader<'a> {
    heap: &'a mut Heap,
    lexer: Lexer<'a>,
    source: SourceId,
    lines_before: u32,
    frames: Vec<Frame>,
    /// The items of all open sequences.
    items: Vec<(Value, Place)>,
    places: FxHashMap<Value, Places>,
    /// Each label's datum, or its stand-in.
    labels: FxHashMap<u64, Value>,
    /// What each stand-in turned out to be.
    stand_ins: FxHashMap<Value, Value>,
    slots: Vec<(Slot, Value)>,
    /// The first list that starts a line although another is open: a parenthesis is likely missing.
    flush_left: Option<Place>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(heap: &'a mut Heap, port: &'a mut InputPort, source: SourceId) -> Self {
        Reader {
            heap,
            lexer: Lexer::new(port),
            source,
            lines_before: 0,
            frames: Vec::new(),
            items: Vec::new(),
            places: FxHashMap::default(),
            labels: FxHashMap::default(),
            stand_ins: FxHashMap::default(),
            slots: Vec::new(),
            flush_left: None,
        }
    }

    /// Copies what is read to a transcript, and numbers lines as if some came before the port's.
    pub(super) fn follow(&mut self, transcript: &'a mut String, lines_before: u32) {
        (self.lexer.transcript, self.lines_before) = (Some(transcript), lines_before);
    }

    fn position(&self, (line, column): Place) -> Position {
        Position::new(self.source, self.lines_before.saturating_add(line), column)
    }

    /// The next datum, unless only blanks and comments are left.
    pub(super) fn read(mut self) -> Result<Option<Located>> {
        let datum = self.datum();
        if let Some((place @ (line, column), mut message)) = self.lexer.fault.take() {
            if self.source == SourceId::NONE {
                let name = &self.lexer.port.name;
                message = format!("read: {message} (line {line}, column {column} of {name})");
            }
            poll()?;
            let error = Error::new(message, &[]).with_kind(ErrorKind::Read);
            return Err(error.at(self.position(place)));
        }
        let Some((datum, place)) = datum? else {
            return Ok(None);
        };
        self.replace_stand_ins();
        Ok(Some(Located {
            datum,
            position: self.position(place),
            places: self.places,
            may_share: !self.labels.is_empty(),
        }))
    }

    fn datum(&mut self) -> Result<Option<(Value, Place)>> {
        for count in 1.. {
            let token =
                (self.lexer.next()).map_err(|error| Error::reading(self.lexer.port, error))?;
            if count % CHECK_PERIOD == 0 || self.lexer.text.len() > CHECK_PERIOD {
                self.check(
                    count * size_of::<[Value; 2]>() + self.lexer.text.len() * size_of::<char>(),
                )?;
            } else if token == Token::Word
                && self.lexer.text.starts_with('#')
                && self.is_exact_number()
            {
                // A short token may stand for a long number.
                self.check(MAX_RESERVE + 1)?;
            }
            let place = self.lexer.start;
            let item = match token {
                Token::End => break,
                Token::Close(bracket) => self.close(bracket),
                Token::Dot if self.accept_dot() => continue,
                Token::List(_)
                | Token::Vector
                | Token::Bytevector
                | Token::NumericVector(_)
                | Token::Abbreviation(_)
                | Token::DatumComment
                | Token::Label(_) => {
                    self.open(token, place);
                    continue;
                }
                _ => (self.atom(token), place),
            };
            if let Some(done) = self.deliver(item) {
                return Ok(Some(done));
            }
        }
        self.report_unfinished();
        Ok(None)
    }

    /// Notices Ctrl-C, and fails unless there is room for `bytes` and for what is still open.
    #[cold]
    fn check(&mut self, bytes: usize) -> Result<()> {
        poll()?;
        self.heap
            .ensure_room_now(bytes + size_of_val(&self.frames[..]), 1)
    }

    fn is_exact_number(&self) -> bool {
        self.lexer.text.contains("#e") || self.lexer.text.contains("#E")
    }

    /// Notes a fault, and gives something to go on with.
    fn fault(&mut self, place: Place, message: impl Into<String>) -> Value {
        self.lexer.report(place, message);
        Value::FALSE
    }

    fn atom(&mut self, token: Token) -> Value {
        let place = self.lexer.start;
        match token {
            Token::Boolean(truth) => truth.into(),
            Token::Char(c) => c.into(),
            Token::String => self.heap.string(&self.lexer.text),
            Token::Symbol => self.heap.symbol(&self.lexer.text),
            Token::Word => self.word(),
            Token::Sicp => {
                let library = self.heap.list(&[self.heap.symbol("sicp")]);
                self.heap.list(&[self.heap.symbol("import"), library])
            }
            Token::Reference(label) => match self.labels.get(&label) {
                Some(&datum) => datum,
                None => self.fault(place, format!("#{label}# comes before any #{label}=")),
            },
            Token::Dot => self.fault(place, "a dot belongs before the last item of a list"),
            _ => Value::FALSE,
        }
    }

    fn word(&mut self) -> Value {
        let (text, place) = (&self.lexer.text, self.lexer.start);
        if matches!(text.as_bytes()[0], b'0'..=b'9' | b'+' | b'-' | b'.' | b'#') {
            match self.heap.parse_number(text, 10) {
                Ok(Some(number)) => return number,
                Ok(None) if !text.starts_with('#') => {}
                Ok(None) => return self.fault(place, format!("unknown syntax {text:.40}")),
                Err(fault) => return self.fault(place, format!("bad number {text:.40}: {fault}")),
            }
        }
        if self.lexer.port.fold_case == Some(true) {
            return self.heap.symbol(&crate::unicode::fold_case(text));
        }
        self.heap.symbol(text)
    }

    fn open(&mut self, opener: Token, place: Place) {
        if self.frames.is_empty() {
            self.frames.reserve(16);
            self.items.reserve(32);
        }
        if place.1 == 1 && !self.frames.is_empty() {
            self.flush_left.get_or_insert(place);
        }
        if let Token::Label(label) = opener {
            let stand_in = self.heap.uninterned_symbol("");
            self.labels.insert(label, stand_in);
            self.stand_ins.insert(stand_in, stand_in);
            self.items.push((stand_in, place));
        }
        self.frames.push(Frame {
            opener,
            place,
            first: self.items.len(),
            dot: None,
        });
    }

    fn accept_dot(&mut self) -> bool {
        let Some(frame) = self.frames.last_mut() else {
            return false;
        };
        let count = self.items.len() - frame.first;
        let is_allowed = matches!(frame.opener, Token::List(_)) && count > 0;
        is_allowed && frame.dot.replace(count).is_none()
    }

    /// Hands a finished datum to whatever waits for it, and returns it if nothing does.
    fn deliver(&mut self, (mut datum, mut place): (Value, Place)) -> Option<(Value, Place)> {
        while let Some(frame) = self.frames.last() {
            let (start, first) = (frame.place, self.items.len());
            match frame.opener {
                Token::DatumComment => {
                    self.frames.pop();
                    return None;
                }
                Token::Abbreviation(name) => {
                    self.items
                        .extend([(self.heap.symbol(name), start), (datum, place)]);
                    (datum, place) = (self.list(first, Value::NIL), start);
                }
                Token::Label(label) => {
                    let (stand_in, _) = self.items.pop().expect("a label pushes its stand-in");
                    if datum == stand_in {
                        self.fault(start, format!("#{label}= labels nothing but itself"));
                    }
                    self.labels.insert(label, datum);
                    self.stand_ins.insert(stand_in, datum);
                }
                _ => {
                    self.items.push((datum, place));
                    return None;
                }
            }
            self.frames.pop();
        }
        Some((datum, place))
    }

    fn close(&mut self, bracket: char) -> (Value, Place) {
        let here = self.lexer.start;
        while let Some(frame) = self.frames.pop() {
            let expected = match frame.opener {
                Token::List(expected) => expected,
                Token::Vector | Token::Bytevector | Token::NumericVector(_) => ')',
                _ => {
                    self.fault(here, format!("expected a datum before this {bracket}"));
                    continue;
                }
            };
            if bracket != expected {
                let (line, column) = (self.lines_before + frame.place.0, frame.place.1);
                let opener = format!("the bracket at line {line}, column {column}");
                self.fault(here, format!("expected {expected} to close {opener}"));
            }
            return (self.sequence(&frame), frame.place);
        }
        let message = format!("unexpected {bracket}: there is nothing to close");
        (self.fault(here, message), here)
    }

    fn sequence(&mut self, frame: &Frame) -> Value {
        let count = self.items.len() - frame.first;
        match (frame.opener, frame.dot) {
            (Token::Vector, _) => self.vector(frame.first),
            (Token::Bytevector, _) => self.bytevector(frame.first),
            (Token::NumericVector(of), _) => self.numeric_vector(of, frame.first),
            (_, None) => self.list(frame.first, Value::NIL),
            (_, Some(before)) => {
                if count != before + 1 {
                    let extra = self.items.get(frame.first + before + 1);
                    let place = extra.map_or(self.lexer.start, |item| item.1);
                    self.fault(place, "expected exactly one datum after the dot");
                }
                let (tail, _) = self.items.pop().expect("an item precedes a dot");
                self.list(frame.first, tail)
            }
        }
    }

    /// Takes the items from `first` on, and puts them before `tail`.
    fn list(&mut self, first: usize, tail: Value) -> Value {
        let mut list = tail;
        for index in (first..self.items.len()).rev() {
            let ((car, place), cdr) = (self.items[index], list);
            list = self.heap.cons(car, cdr);
            self.note_slot(Slot::Car(list), car);
            self.note_slot(Slot::Cdr(list), cdr);
            if self.source != SourceId::NONE {
                let places = Places {
                    list: Position::UNKNOWN,
                    car: self.position(place),
                };
                self.places.insert(list, places);
            }
        }
        self.items.truncate(first);
        list
    }

    fn vector(&mut self, first: usize) -> Value {
        let elements: Vec<Value> = self.items.drain(first..).map(|item| item.0).collect();
        let vector = self.heap.vector(&elements);
        for (index, element) in elements.into_iter().enumerate() {
            self.note_slot(Slot::Element(vector, index), element);
        }
        vector
    }

    fn bytevector(&mut self, first: usize) -> Value {
        let mut bytes = Vec::new();
        for (item, place) in self.items.split_off(first) {
            match item.as_index().and_then(|n| u8::try_from(n).ok()) {
                Some(byte) => bytes.push(byte),
                None => _ = self.fault(place, "a bytevector holds integers from 0 to 255"),
            }
        }
        self.heap.bytevector(&bytes)
    }

    fn numeric_vector(&mut self, of: NumericType, first: usize) -> Value {
        let items = self.items.split_off(first);
        if let Some(&(_, place)) = items.iter().find(|item| !of.takes(item.0)) {
            return self.fault(place, format!("expected an element of type {}", of.name()));
        }
        let elements = Vec::from_iter(items.iter().map(|item| item.0));
        self.heap.numeric_vector(of, &elements)
    }

    #[inline]
    fn note_slot(&mut self, slot: Slot, contents: Value) {
        if !self.stand_ins.is_empty() && self.stand_ins.contains_key(&contents) {
            self.slots.push((slot, contents));
        }
    }

    fn replace_stand_ins(&mut self) {
        for (slot, stand_in) in std::mem::take(&mut self.slots) {
            let datum = self.stand_ins[&stand_in];
            match slot {
                Slot::Car(pair) => pair.as_pair().map(|pair| pair.set_car(self.heap, datum)),
                Slot::Cdr(pair) => pair.as_pair().map(|pair| pair.set_cdr(self.heap, datum)),
                Slot::Element(vector, at) => {
                    vector.as_vector().map(|v| v.set(self.heap, at, datum))
                }
            };
        }
    }

    fn report_unfinished(&mut self) {
        let is_bracket = |frame: &&Frame| {
            matches!(
                frame.opener,
                Token::List(_) | Token::Vector | Token::Bytevector | Token::NumericVector(_)
            )
        };
        let Some(frame) = self.frames.iter().find(is_bracket).or(self.frames.first()) else {
            return;
        };
        let mut message = match frame.opener {
            Token::List(']') => "unclosed bracket: the input ends before its ]",
            _ if is_bracket(&frame) => "unclosed parenthesis: the input ends before its )",
            _ => "the input ends where a datum should follow",
        }
        .to_owned();
        if let Some((line, _)) = self.flush_left.filter(|_| self.source != SourceId::NONE) {
            let line = self.lines_before + line;
            message += &format!("\nby the indentation, it should close before line {line}");
        }
        self.fault(frame.place, message);
    }
}
