-- A typing race: type the words in order. Each is worth a point, and ties go to less time.
local game = {
  settings = { words = { default = 20, min = 1, max = 500 } },
  inputs = { word = "string" },
  max_seats = 8,
  secret = false, -- this file holds no answers, so anyone may read it in a receipt
}

local DICTIONARY = [[
about after again anchor apple autumn basket beach before bridge bright button candle castle
change circle clock cloud coffee copper corner dance desert dinner dream early earth engine
evening family feather field finger flower forest friend garden gentle glass golden green
happy harbor honey horse island jacket journey jungle kitchen ladder lemon letter light little
market meadow minute mirror moment morning mountain music night number ocean orange paper
pencil people pepper picture planet pocket purple puzzle quick quiet rabbit river rocket
round second shadow silver simple smile spring stone story summer table thunder tiger timber
travel valley velvet violet water window winter wonder yellow zebra
]]

-- Every round has its own copy of these.
local words, mistakes = {}, {}

function game.start()
  local deck = {}
  for word in DICTIONARY:gmatch("%a+") do
    deck[#deck + 1] = word
  end
  for i = 0, tickd.settings.words - 1 do
    if i % #deck == 0 then tickd.shuffle(deck) end
    words[i + 1] = deck[i % #deck + 1]
  end
  for seat = 1, tickd.seats() do
    mistakes[seat] = 0
  end
end

function game.input(data, seat)
  -- Phones like to capitalise, and to add a space.
  local word = data.word:lower():match("%S+")
  if word ~= words[tickd.score(seat) + 1] then
    mistakes[seat] = mistakes[seat] + 1
  elseif tickd.add_score(1, seat) == #words then
    tickd.finish("won", seat)
  end
end

-- `seat` is nil for a spectator.
function game.view(seat)
  local players = {}
  for other = 1, tickd.seats() do
    players[other] = { typed = tickd.score(other) }
  end
  local typed = tickd.score(seat or 1)
  return {
    words = not tickd.time.paused and words or nil, -- no reading ahead in a pause
    count = #words,
    typed = typed,
    mistakes = mistakes[seat or 1],
    done = typed == #words or nil,
    players = players,
  }
end

function game.details(seat)
  return { mistakes = mistakes[seat] }
end

return game
